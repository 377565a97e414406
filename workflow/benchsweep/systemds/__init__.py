"""An estimate of a SystemDS program's run time, from its `-explain runtime` text."""
