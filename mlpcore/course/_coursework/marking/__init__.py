"""Modules that the generator copies into a course, which therefore needs no mlpcore to be marked."""
