# The top page of the address space: from the reset vector to the test program.
boot:
  setspr MMUCR, 0
  mtspr PID, r2
  setspr DVLIM, 63 << 11
  mtspr IVLIM, r2
  map 0, VALID|MB16, 0, ALL
  map 1, UNCACHED|VALID|MB16, 0, INHIBIT|ALL
  map 2, 0xFFFF8000|VALID|KB4, 0xD0000000, INHIBIT|GUARD|UW|UR|SW|SR
  enter FP, 0x100000
  .org 0xFFC
  b boot
