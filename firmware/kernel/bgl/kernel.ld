/* The kernel lies at 0, where it also keeps programs from using null pointers. */
ENTRY(_start)
SECTIONS {
  .text 0 : { *(.text.vectors) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .got2) }
  .vdso ALIGN(4K) : { *(.vdso) }

  /* The top of core 0's stack and the small variables share a frame: the only one of the kernel's
   * that a node needs for itself until its program uses files, threads or signals. */
  .stacks ALIGN(4K) (NOLOAD) : {
    . += 8K;
    stack_top_1 = .;
    . += 8K + 1536;
    stack_top_0 = .;
  }
  .data : { *(.data .data.*) }
  .bss : { *(.bss) *(.bss.large) }
  ASSERT(. <= 0x80000, "the kernel reaches BGL_ARGUMENTS_ADDRESS")
  /DISCARD/ : { *(.eh_frame .comment .note.* .gnu.attributes) }
}
