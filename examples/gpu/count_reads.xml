<tool id="count_reads" name="Count reads" version="1.0">
  <inputs>
    <param name="reads" type="data" format="fastq" label="Reads" />
    <param name="paired" type="boolean" label="Count pairs" />
  </inputs>
</tool>
