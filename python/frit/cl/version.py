"""The release of PyOpenCL whose API this is."""

VERSION = (2026, 1, 1)
VERSION_STATUS = ""
VERSION_TEXT = "2026.1.1"
