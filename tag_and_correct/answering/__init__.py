"""The steps from windows to ranked assertions, which `Extractor` runs."""
