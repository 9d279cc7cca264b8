"""Stratified, weighted eval sets and release gates for LLM assistants."""

__version__ = "0.1.0"
