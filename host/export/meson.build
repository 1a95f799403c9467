export_sources = files(
  'contents.c',
  'csv.c',
  'export.c',
  'geo.c',
  'h5md.c',
  'obj.c',
  'ply.c',
  'stl.c',
  'transform.c',
  'usd.c',
  'values.c',
  'xyz.c',
)
