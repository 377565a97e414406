"""The config file: its loader, models, expressions and templates."""
