"""nbgrader's configuration for this course. Run nbgrader in this directory."""

import os
import sys
import sysconfig
from pathlib import Path

from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute

COURSE_DIRECTORY = str(Path(__file__).resolve().parent)
sys.path.insert(0, COURSE_DIRECTORY)

from marking.execution import RecoveringExecute  # noqa: E402

c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.CourseDirectory.course_id = "mlpcore"
c.CourseDirectory.root = COURSE_DIRECTORY

# Seconds for each cell. The assignments state this limit to the students.
c.Execute.timeout = 10
c.Autograde.autograde_preprocessors = [
    RecoveringExecute if preprocessor is Execute else preprocessor
    for preprocessor in Autograde.autograde_preprocessors.default()
]

# nbgrader runs the `alembic` command, which is not on PATH unless its virtual environment is activated.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
# The arrays are small, so starting BLAS threads in each kernel costs more than it saves.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
