"""One module, or one folder, for each format. It has a `READER`, which `registry` lists."""
