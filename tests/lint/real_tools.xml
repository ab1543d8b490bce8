<tool id="fold" version="2.4">
  <inputs>
    <param name="genome" type="data"/>
    <param name="fast" type="boolean" truevalue="--fast" falsevalue=""/>
    <param name="rounds" type="integer" value="3"/>
    <param name="database" type="select"><options from_data_table="databases"/></param>
    <param name="reports" type="select" multiple="true"><option value="plot"/><option value="table"/></param>
    <conditional name="mode">
      <param name="kind" type="select"><option value="quick"/><option value="thorough"/><option value="true"/></param>
      <when value="quick"><param name="model" type="text"/></when>
      <when value="thorough">
        <conditional name="model"><param name="model" type="select"><option value="graph"/></param></conditional>
      </when>
    </conditional>
    <repeat name="queries"><param name="depth" type="integer" value="1"/></repeat>
  </inputs>
</tool>
