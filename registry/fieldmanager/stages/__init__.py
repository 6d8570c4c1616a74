"""The stages of the field manager. Each does one job for both update and apply, without I/O."""
