"""Formats that reportgen does not read, named so that the user knows what to do."""

import re

from reportgen.errors import InputError

EXPORT = "Save the table as CSV or Parquet."
# How a file starts once it is unpacked, what it is then, and the way to a table.
# fmt: off
FOREIGN = (
    (rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s", "an ARFF file", "Save it as CSV in Weka."),
    (rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00", "a Stata file", "Use export delimited."),
    (rb"RD[XAB][23]\n|[XB]\n(\0\0\0[\2\3]|[\2\3]\0\0\0)|A\n[23]\n\d{6}\n", "an R data file",
     "Save the table with write.csv."),
    (rb"\x93NUMPY", "a NumPy .npy file",
     "Save named arrays together: numpy.savez(FILE, label=..., score=...)."),
    (rb"\x80[\2-\5]", "a Python pickle",
     "Opening one can run code, so load it yourself and pass it to reportgen.evaluate."),
    (rb"\$FL[23]@", "an SPSS file", EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", EXPORT),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", "Save the table with writetable."),
    (rb"\x89HDF\r\n", "an HDF5 file", EXPORT),
    (rb"ORC[\0-\x1f]", "an ORC file", EXPORT),
    (rb"Obj\x01", "an Avro file", EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", EXPORT),
    (rb"(?s).{8}DUCK[\0-\x7f]\0\0", "a DuckDB database", EXPORT),
    (rb"%PDF-", "a PDF file", "Give the table of predictions."),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|\?xml)", "HTML or XML", EXPORT),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", "Unpack it first."),
    (rb"(?s).{257}ustar[\0 ]", "a tar archive", "Unpack it first."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file with git lfs pull."),
)
# fmt: on


def refuse_foreign(name: str, start: bytes) -> None:
    """Stop at a file that starts as one of the formats above does."""
    for opening, what, advice in FOREIGN:
        if re.match(opening, start):
            raise InputError(f"{name}: this is {what}, which reportgen does not read. {advice}")
