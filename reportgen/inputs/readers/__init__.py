"""A reader for each format. Each gives named columns of cells, on request."""
