# What the command line needs to read a workbook.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - python-calamine
