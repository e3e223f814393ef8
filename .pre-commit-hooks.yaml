- id: sdkloom-check
  name: sdkloom check
  description: Fails when generated/ is not what specs/ gives. Offline.
  entry: sdkloom check
  language: python
  files: ^(specs|generated)/
  pass_filenames: false
