/* Small scenes for a bare chip, as an image of its SRAM. Both cores come here from reset and
 * jump to the scene whose number the test has put in the first word. The second is an argument. */
#include "hw/bic.h"
#include "hw/lockbox.h"
#include "hw/test_interface.h"
#include "tests/models/guests/scenes.h"

#define SPR_PIR 0x11E
#define SPR_DBCR0 0x134
#define MSR_WE_EE 0x48000
#define ARGUMENT 30
#define CORE 31

.macro set register, value
        lis \register, (\value)@h
        ori \register, \register, (\value)@l
.endm

/* Maps 256 MB one to one. */
.macro map entry, address, attributes
        li 3, \entry
        set 4, \address | 0x290
        tlbwe 4, 3, 0
        set 4, \address
        tlbwe 4, 3, 1
        li 4, \attributes
        tlbwe 4, 3, 2
.endm

.macro ring register
        mtdcr BGL_DCR_TEST_DOORBELL, \register
.endm

.macro release_core_1
        li 3, BGL_TEST_CORE(1)
        mtdcr BGL_DCR_TEST_RELEASE, 3
.endm

.macro scene number
        .org 0x400 + 0x100 * \number
.endm

        .text
        .long 0, 0

/* Reports the pending sources, clears them and goes back to sleep. */
        .org 0x10
external:
        mfdcr 3, BGL_DCR_BIC_PENDING(BGL_BIC_CORE_GROUP)
        ring 3
        mtdcr BGL_DCR_BIC_STATUS(BGL_BIC_CORE_GROUP), 3
sleep:  set 3, MSR_WE_EE
        mtmsr 3
        b sleep

boot:
        map 2, BGL_DDR_BASE, 0x007
        map 3, BGL_LOCKBOX_BASE, 0x503
        map 4, 0x40000000, 0x503
        isync
        lis 3, BGL_SRAM_BASE@h
        mtivpr 3
        set 3, (BGL_SRAM_BASE & 0xFFFF) + 0x10
        mtivor4 3
        mfspr CORE, SPR_PIR
        set 4, BGL_SRAM_BASE
        lwz 3, 0(4)
        lwz ARGUMENT, 4(4)
        slwi 3, 3, 8
        addi 3, 3, 0x400
        add 3, 3, 4
        mtctr 3
        bctr

scene SCENE_MAILBOX
        set 3, BGL_BIC_MAILBOX(0)
        mtdcr BGL_DCR_BIC_ENABLE(BGL_BIC_CORE_GROUP), 3
        ring ARGUMENT
        b sleep

scene SCENE_SIGNAL
        cmpwi CORE, 0
        bne sleep
        set 4, BGL_BIC_SIGNAL(1, 0)
        mtdcr BGL_DCR_BIC_ENABLE_OTHER(BGL_BIC_CORE_GROUP), 4
        release_core_1
        mtctr ARGUMENT
1:      bdnz 1b
        ring CORE
        mtdcr BGL_DCR_BIC_RAISE(BGL_BIC_CORE_GROUP), 4
2:      b 2b

/* Each core adds to a word of SRAM under a lock, writing to new lines of DDR on the way. */
scene SCENE_COUNT
        release_core_1
        set 4, BGL_LOCKBOX_USER
        set 5, BGL_SRAM_BASE
        li 6, 0
        slwi 7, CORE, 24
        mtctr ARGUMENT
1:      lwz 3, BGL_LOCK_ACQUIRE(4)
        cmpwi 3, 0
        bne 1b
        lwz 3, 8(5)
        addi 3, 3, 1
        stw 3, 8(5)
        stw 6, BGL_LOCK_ACQUIRE(4)
        stwu 3, 32(7)
        bdnz 1b
        stw 6, BGL_LOCK_BARRIER(4)
2:      lwz 3, BGL_LOCK_BARRIER(4)
        cmpwi 3, 0
        bne 2b
        lwz 3, 8(5)
        ring 3
        b sleep

scene SCENE_STREAM
        release_core_1
        slwi 7, CORE, 24
        /* Core 1 has twice the work, so core 0 sleeps for a while. */
        slw 3, ARGUMENT, CORE
        mtctr 3
1:      lwzu 3, 32(7)
        stw 7, 4(7)
        bdnz 1b
        ring 7
        b sleep

scene SCENE_RESET
        mtspr SPR_DBCR0, ARGUMENT
1:      b 1b

scene SCENE_LOAD
        lwz 3, 0(ARGUMENT)
        ring 3
        b sleep

scene SCENE_UNKNOWN_DCR
        mfdcr 3, BGL_DCRS - 1
        ring 3
        b sleep

/* Until the TLB is set up, only the last page can be reached. */
        .org BGL_SRAM_SIZE - 0x100
reset:  map 1, 0xF0000000, 0x507
        isync
        b boot
        .org BGL_SRAM_SIZE - 4
        b reset
