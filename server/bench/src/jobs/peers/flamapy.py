"""Lists a feature model's dead and false-optional features, and prints the seconds that it took and their number."""

import re
import sys
import time
from pathlib import Path

from flamapy.metamodels.fm_metamodel.transformations import UVLReader
from flamapy.metamodels.pysat_metamodel import operations
from flamapy.metamodels.pysat_metamodel.transformations import FmToPysat

# flamapy rejects attribute strings in double quotes, and a feature named Type.
text: str = re.sub(r'(featureDescription__ )"[^"]*"', r"\1'x'", Path(sys.argv[1]).read_text())
Path("accepted.uvl").write_text(re.sub(r"(?m)^(\s+)Type\s*$", r'\1"Type"', text))

start: float = time.perf_counter()
model = FmToPysat(UVLReader("accepted.uvl").transform()).transform()
operations.PySATSatisfiable().execute(model)
dead = operations.PySATDeadFeatures().execute(model).get_result()
false_optional = operations.PySATFalseOptionalFeatures().execute(model).get_result()
print(time.perf_counter() - start, len(dead) + len(false_optional))
