embed = generator(
  executable('embed', 'embed.c', native: true, override_options: ['b_sanitize=none']),
  arguments: [meson.current_source_dir(), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  output: '@BASENAME@_source.c',
  depfile: '@BASENAME@_source.d',
)

kernel_sources = embed.process(
  'forces/pair.cl',
  'material/bonds.cl',
  'material/soak.cl',
  'motion/control.cl',
  'motion/motion.cl',
  'neighbors/jumps.cl',
  'neighbors/neighbors.cl',
  'pieces/faces.cl',
  'pieces/glue.cl',
  'pieces/pieces.cl',
  'toolkit/custom.cl',
  'toolkit/fields.cl',
  'toolkit/links.cl',
  'toolkit/lives.cl',
)
