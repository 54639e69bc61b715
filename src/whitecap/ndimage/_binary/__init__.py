from .structures import generate_binary_structure

__all__ = ["generate_binary_structure"]
