<tool id="omics_learn" name="Omics Learn" version="1.1.11+galaxy0">
  <description>trains a model on several kinds of omics data</description>
  <inputs>
    <param name="samples" type="data" format="csv" label="Samples" />
    <section name="training" title="Training">
      <conditional name="model">
        <param name="kind" type="select" label="Model">
          <option value="RandomForest">Random forest</option>
          <option value="DirectPred">Plain neural network</option>
          <option value="GNN">Graph neural network (GNN)</option>
        </param>
        <when value="RandomForest">
          <param name="trees" type="integer" value="100" label="Trees" />
        </when>
        <when value="DirectPred" />
        <when value="GNN">
          <param name="convolution" type="select" label="Convolution">
            <option value="GCN">Graph convolution</option>
            <option value="SAGE">GraphSAGE</option>
          </param>
        </when>
      </conditional>
    </section>
  </inputs>
</tool>
