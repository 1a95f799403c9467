silt: 1
time: {steps: 1}
materials: {"a\x85b\x9f\u2028\u2029\uffff\ufeff\t\"é": {}}
emitters: [{type: file, path: "\x80 \N.csv"}]
