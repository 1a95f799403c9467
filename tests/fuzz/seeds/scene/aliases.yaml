%YAML 1.1
---
silt: 1
time: {steps: 1}
materials:
  a: &a {density: 2, friction: &f 0.5}
  b: &b
    <<: *a
    viscosity: *f
  c: {<<: [*b, *a], density: !!float 3}
emitters:
- type: lattice
  cells: [1, 2, 3]
