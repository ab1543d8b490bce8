include { SORT; SORT as SORT_AGAIN } from './modules/sort'

// process COMMENTED_OUT {
process ALIGN {
    memory { 2.GB * task.attempt }

    script:
    """
    process IN_A_SCRIPT {
    time align
    """
}

process POLISH
{
    label 'gpu' // as nf-core does
    publishDir 'results/*'

    script:
    'polish'
}

workflow {
    ALIGN()
}
