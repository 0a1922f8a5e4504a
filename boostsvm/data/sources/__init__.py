"""Where rows come from: files, archives, DataFrames, arrays, the samples and UCI."""
