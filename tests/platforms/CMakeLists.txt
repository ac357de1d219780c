lazuli_guest(job SOURCES guests/job.c)

set(kernels "")
foreach(scenario personality bad_messages exit_by_node bad_doorbell doze reset)
  lazuli_guest(bare_${scenario} BARE SOURCES guests/bare.c
               FLAGS -DSCENARIO=${scenario} -Wl,-Ttext-segment=0x200000)
  list(APPEND kernels bare_${scenario})
endforeach()

lazuli_test(platform_tests SYSTEMC RUNS_LAZULI
  SOURCES control_system_test.cpp description_test.cpp loading_test.cpp values_test.cpp
  LIBRARIES lazuli_platforms
  GUESTS job ${kernels})
