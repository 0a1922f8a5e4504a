"""What the name in a column's header says about the column."""

import re

# Names that say that a column holds classes, however many there are.
CLASS_NAME = re.compile(r"class(es)?|labels?|class[ _.-]?(label|name)", re.IGNORECASE)
# Names that say that a column is the label.
LABEL_NAME = re.compile(rf"{CLASS_NAME.pattern}|target|outcome", re.IGNORECASE)
# Names that mark the label unless another column has a plainer one.
LIKELY_LABEL_NAME = re.compile(r"species|diagnosis")
# Names too weak to pick the label by, but enough to support the last column or to rival it.
OUTCOME_NAME = re.compile(
    r"(.*[ _.-])?(class|label|target|outcome|output|result|response|status|surviv(ed|al)|died"
    r"|death|churn(ed)?|exited|attrition|default|fraud|spam|disease|stroke|approved|passed|y\d*)"
    r"|(class|label|target|species)[ _.-]?(id|no|code)"
)
# Names that support the last column as the label, but do not rival it.
CATEGORY_NAME = re.compile(r"(.*[ _.-])?(kind|type|category|quality|grade|variety|risk|level)")
# Names of a column that parts training rows from test rows: is_train, test_set, train, cv_fold.
SPLIT_NAME = re.compile(
    r"(is|in|for)[ _.-]?(train(ing)?|test|val(idation)?)([ _.-]?(set|data))?"
    r"|(train(ing)?|test|validation)[ _./-]?(set|flag|split|test|or[ _.-]test)"
    r"|train(ing)?|test|validation|hold[ _-]?out"
    r"|(cv|k|data)?[ _.-]?(split|fold|partition|subset|set)([ _.-]?(id|no))?"
)
# Names of a column that counts the rows.
ROW_NAME = re.compile(r"idx|index|unnamed: 0|row[ _.]?(names?|id|number)?|no\.?|#")
# Names of an ID, such as site_id and PassengerId. Case matters, so that "valid" is none.
ID_NAME = re.compile(
    r"(?i:#?(.*[ _.-])?id|id[ _.-].*|.*(code|serial|sample|case|record)[ _.-]?(number|no\.?))"
    r"|.*[a-z]I[Dd]"
)
# Names of a column that says whom each row is about.
SUBJECT_NAME = re.compile(
    r"(subj(ect)?|patient|participant|person|individual|respondent|speaker|writer|user|customer"
    r"|client|student|donor|animal)[ _.-]?(id|no\.?|nr|num(ber)?|code|name|#)?|[ps]?id"
)
# A name that ends so may be that of a code, such as an account number.
CODE_ENDING = re.compile(r"(num[bm]?ero?|num|no\.?|nr|code|key)$")
# A name that holds such a word, or a unit in brackets, is that of a measurement.
QUANTITY_WORD = re.compile(
    r"income|salary|wage|price|cost|amount|value|revenue|sales|profit|balance|total|count(?![ry])"
    r"|population|area|volume|size|weight|distance|mile|pressure|\(.+\)"
)


def loose_name(name: str | None) -> str:
    """A column's name without its case, or the mark that made its header a comment."""
    if name is None:
        return ""
    return name.lstrip("#% ").casefold() or name
