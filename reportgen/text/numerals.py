"""How numbers are written. The patterns that are plain text suit both `re` and Arrow's RE2.

They differ on purpose, since each answers its own question about a text.
"""

import re

SIGN, MARK, EXPONENT = "[-+]?", "[.,]", r"(e[-+]?\d+)?"

WHOLE = rf"^{SIGN}\d+$"
# What Arrow can cast to a float.
PLAIN = rf"^{SIGN}((\d+\.?\d*|\.\d+){EXPONENT}|inf|infinity)$"
# A cell that is a value, and so no column's name.
CELL = re.compile(rf"^{SIGN}(\d+{MARK}?\d*|{MARK}\d+){EXPONENT} ?%?$", re.IGNORECASE)
# A label that is a number, and one as NumPy's savetxt writes whole numbers.
LABEL = re.compile(rf"^{SIGN}\d+({MARK}\d*)?$")
SCIENTIFIC = re.compile(rf"^{SIGN}\d\.\d+e[-+]0\d$")
# Not a whole number, and so more likely a score than a class.
FRACTION = rf"^{SIGN}\d*{MARK}\d*[1-9]\d*(e-\d+)?$"
# Has decimal places, even if those are zeros.
DECIMAL = rf"^-?\d*{MARK}\d+$"
# From 0 to 1, or blank.
UNIT_INTERVAL = rf"^(0?{MARK}\d+|[01]({MARK}0*)?|\d({MARK}\d+)?e-\d+|)$"
# An amount that can be cut into bands. A leading zero makes a code, such as a postcode.
QUANTITY = rf"^[-+(]?[$€£]? ?([1-9][\d,.' ]*|0|0?{MARK}\d+){EXPONENT} ?[%$€£)]?$|^-?inf$"
# Has as many digits as a spreadsheet's serial day, or as seconds to nanoseconds since 1970.
SERIAL_DATE = r"^(\d{5}|\d{9,19})(\.\d*)?$|^\d(\.\d+)?e\+\d\d$"

# 1,234 and 1.234 can be read both ways. Other numbers that fit SHOWS_MARK show their decimal mark.
AMBIGUOUS = rf"^{SIGN}[1-9]\d{{0,2}}{MARK}\d{{3}}$"
SHOWS_MARK = {
    mark: rf"^{SIGN}((\d*|\d{{1,3}}({group}\d{{3}})+){sign}\d+{EXPONENT}"
    rf"|\d{{1,3}}({group}\d{{3}}){{2,}}) ?%?$"
    for mark, sign, group in (("point", r"\.", ","), ("comma", ",", r"\."))
}
# Within an option's value, a comma that can't be grouping thousands.
DECIMAL_COMMA = re.compile(r"(?<=\b0),|,(?=(\d{1,2}|\d{4,})\b)")
