"""Holds a run's statements, in their order, against ZetaSQL, which is BigQuery's analyser."""

import re

from google._upb._message import SetAllowOversizeProtos
from zetasql.api import Analyzer, CatalogBuilder, TableBuilder
from zetasql.types import (
    AnalyzerOptions,
    LanguageOptions,
    ProductMode,
    TypeKind,
    ZetaSQLBuiltinFunctionOptions,
)

TABLE = re.compile(r"`?evals`?\.`?\w+`?\.`?(\w+)`?")
# They are BigQuery's own, so the analyser knows none.
OPTIONS = re.compile(r'(?is)\boptions\s*[(]\s*(description="""(.*?)""")?\s*[)]')
ALIAS = re.compile(r"(?i)\bbigint\b")


def refusals(statements, inputs):
    """What it says of each statement that it refuses. `inputs` are the DataFrames loaded first."""
    SetAllowOversizeProtos(True)  # Some of its answers nest over a hundred deep.
    language = LanguageOptions.maximum_features()
    language.product_mode = ProductMode.PRODUCT_EXTERNAL
    kinds = {"M": TypeKind.TYPE_DATETIME, "i": TypeKind.TYPE_INT64}
    tables = {
        name: [(c, kinds.get(frame[c].dtype.kind, TypeKind.TYPE_STRING)) for c in frame]
        for name, frame in inputs.items()
    }
    refused = []
    for statement in statements:
        sql = TABLE.sub(r"\1", ALIAS.sub("int64", OPTIONS.sub("", statement)))
        catalog = CatalogBuilder("evals")
        catalog.with_builtin_functions(ZetaSQLBuiltinFunctionOptions(language_options=language))
        for name in set(TABLE.findall(statement)) & tables.keys():
            table = TableBuilder(name)
            for column in tables[name]:
                table.add_column(*column)
            catalog.add_table(table.build())
        try:
            analyzer = Analyzer(AnalyzerOptions(language_options=language), catalog.build())
            found = analyzer.analyze_statement(sql)
        except Exception as error:
            refused.append(f"{error} in {' '.join(sql.split())[:120]}")
            continue
        if columns := getattr(found, "column_definition_list", None):
            tables[found.name_path[-1]] = [(column.name, column.type) for column in columns]
    return refused
