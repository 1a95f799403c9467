project(
  'silt',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DSILT_VERSION="@0@"'.format(meson.project_version()),
  compiler.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-fno-math-errno',
    # A scene then starts from the same particles on processors with and without fused multiply-add.
    '-ffp-contract=off',
  ),
  language: 'c',
)

subdir('kernels')
subdir('bench')
subdir('host')

libsilt = shared_library(
  'silt',
  link_whole: core,
  dependencies: libraries,
  version: meson.project_version(),
  install: true,
)
silt = executable(
  'silt',
  command_sources,
  case_sources,
  dependencies: core_dependency,
  install: true,
)

subdir('tests')

import('pkgconfig').generate(
  name: 'silt',
  description: 'A particle simulator for mud',
  libraries: ['-L${libdir}', '-lsilt'],
)
install_headers('host/include/silt/silt.h', subdir: 'silt')
install_data(
  'host/cli/completion.bash',
  rename: 'silt',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
install_subdir('scenes', install_dir: get_option('datadir') / 'silt')
install_subdir(
  'docs',
  install_dir: get_option('datadir') / 'doc' / 'silt',
  strip_directory: true,
  exclude_files: 'silt.1',
)
install_man('docs/silt.1')
