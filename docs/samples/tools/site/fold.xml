<tool id="fold" name="Fold" version="@VERSION@+galaxy1">
  <macros>
    <import>macros.xml</import>
  </macros>
  <inputs>
    <param name="sequences" type="data" format="fasta"/>
    <conditional name="model">
      <param name="kind" type="select">
        <option value="single"/>
        <option value="complex"/>
      </param>
      <when value="single"/>
      <when value="complex">
        <expand macro="count" name="chains" most="20"/>
      </when>
    </conditional>
    <param argument="--use-gpu" type="boolean"/>
  </inputs>
</tool>
