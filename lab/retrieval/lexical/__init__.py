"""The `lexical` engine: named signals over words and derived metadata, with no model."""
