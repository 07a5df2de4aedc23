chosen: files
