/* One page, at BGL_BOOT_LOADER_ADDRESS. */
ENTRY(reset)
SECTIONS {
  .text 0xFFFFF000 : { *(.text) }
  /DISCARD/ : { *(.data .bss .comment .note.*) }
}
