// Usage: node compile.js PYODIDE_DIRECTORY DIRECTORY [--no-docstrings]
// Writes NAME.pyc beside each NAME.py under DIRECTORY. Only Pyodide itself is sure to have the right bytecode version.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [pyodideDirectory, directory, option] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(pyodideDirectory, "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/source", directory);
const hasSucceeded = pyodide.runPython(`
import compileall, py_compile
mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
compileall.compile_dir("/source", ddir="", legacy=True, quiet=1, optimize=${option === "--no-docstrings" ? 2 : 0}, invalidation_mode=mode)
`);
process.exit(hasSucceeded ? 0 : 1);
