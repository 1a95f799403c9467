surface_sources = files(
  'blobs.c',
  'blocks.c',
  'bodies.c',
  'contour.c',
  'cubes.c',
  'facets.c',
  'field.c',
  'fit.c',
  'pieces.c',
  'shells.c',
  'stitch.c',
  'surface.c',
)
