data_root: /data
scratch: "{{ data_root }}/scratch"
partitions:
  general: {mem: 128}
  highmem: {mem: 1024}
