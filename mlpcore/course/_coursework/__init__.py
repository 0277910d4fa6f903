"""The generator of an nbgrader course. docs/coursework.md describes its output."""
