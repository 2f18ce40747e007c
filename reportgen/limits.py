"""Sizes past which input is refused at once. docs/inputs.md lists them for users."""

MODELS = 50
CLASSES = 2_000
LABELS = 2_000
SOURCES = 50
FOLDS = 1_000  # of all repeats together
SEGMENT_COLUMNS = 20
SEGMENTS = 5_000  # of one column
RESULTS = 50_000  # in all: each model on each source, and on each segment or class of those
COLUMNS = 20_000
SEARCHED_COLUMNS = 500
EXAMPLES = 200  # of each kind
SHOWN_COLUMNS = 8  # of an example
NAME_CHARACTERS = 200  # of a name that a report shows
LINE_BYTES = 16 * 1024**2
UNPACKED_BYTES = 2 * 1024**3  # of a packed file that must be held in memory
JSON_BYTES = 512 * 1024**2  # of one JSON document, whose values take ten times its size
REPORT_BYTES = 512 * 1024**2  # of the packed JSON in a saved page, once unpacked
LOGO_BYTES = 2 * 1024**2
NOTES_BYTES = 1024**2
REDUCED_ROWS = 30_000_000  # of the table of counts that an engine hands back
ENGINE_GROUPS = 5_000  # the different values of a column that an engine groups by
ENGINE_CLASSES = 200  # the scores a row of one model that an engine takes

# Not a refusal: a report records no score, filter value or edge of a band that fewer rows hold.
SHARED_BY = 10
# Not a refusal: the segments of a column past this many get a shorter row.
SEGMENTS_SHOWN = 40
# Not a refusal: an engine hands over a sample of about this many rows, for some variances.
SAMPLED_ROWS = 1 << 18
# Not a refusal: a longer cell of an example is cut.
SHOWN_CHARACTERS = 300
