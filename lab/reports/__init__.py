"""The verdict as files: HTML, Markdown, JUnit XML and JSON."""
