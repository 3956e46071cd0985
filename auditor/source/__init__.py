"""Where rows come from: files, databases and frames, all handed on as batches of Arrow cells."""
