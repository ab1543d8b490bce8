<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".cjs" ContentType="text/javascript" />
  <Default Extension=".js" ContentType="text/javascript" />
  <Default Extension=".json" ContentType="application/json" />
  <Default Extension=".mjs" ContentType="text/javascript" />
  <Default Extension=".txt" ContentType="text/plain" />
  <Default Extension=".vsixmanifest" ContentType="text/xml" />
  <Default Extension=".wasm" ContentType="application/wasm" />
</Types>
