"""Context management for DeepSeek Harness: one hook module a feature, on the `dsh_realms` runtime."""

__version__ = "0.1.0"
