"""Moves arrays between libraries: each kind describes its memory as a `Buffer`, and views one."""
