process SORT {
    cpus 2
    memory 8.GB
    time '30 min'

    input:
    path reads

    script:
    "sort $reads"
}
