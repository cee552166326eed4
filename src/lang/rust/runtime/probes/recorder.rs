//! Marks each probe in the map of the test that it ran for. The project's own compiler builds this, and it is
//! linked into each of the project's programs.
//!
//! libtest gives each test a thread of the test's name. The linker also sends the starting of threads and processes
//! here, so that they can be handed the map of the thread that starts them. Nothing here uses Rust's allocator,
//! which may have probes, or count its calls.

// The linker fixes the names, and the project's compiler may be older than what clippy suggests.
#![allow(non_snake_case, clippy::unnecessary_map_or)]
#![allow(clippy::missing_safety_doc)] // Each function has the contract of the one that it stands in for.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void, CStr};
use std::io::Write;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicUsize};

type Strings = *const *const c_char;
type Routine = unsafe extern "C-unwind" fn(*mut c_void) -> *mut c_void;

extern "C" {
    static mut environ: Strings;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn close(file: c_int) -> c_int;
    fn lseek(file: c_int, offset: i64, from: c_int) -> i64;
    fn pread(file: c_int, buffer: *mut u8, length: usize, offset: i64) -> isize;
    fn ftruncate(file: c_int, length: i64) -> c_int;
    fn mmap(at: *mut c_void, length: usize, access: c_int, flags: c_int, file: c_int, offset: i64)
        -> *mut u8;
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn free(memory: *mut c_void);
    fn getpid() -> c_int;
    fn gettid() -> c_int;
    fn __errno_location() -> *mut c_int;
    fn pthread_atfork(
        before: Option<extern "C" fn()>,
        parent: Option<extern "C" fn()>,
        child: Option<extern "C" fn()>,
    ) -> c_int;
    fn __real_pthread_create(
        thread: *mut c_void,
        settings: *const c_void,
        routine: Routine,
        argument: *mut c_void,
    ) -> c_int;
    fn __real_posix_spawnp(
        pid: *mut c_int,
        file: *const c_char,
        actions: *const c_void,
        settings: *const c_void,
        arguments: Strings,
        variables: Strings,
    ) -> c_int;
    fn __real_execvp(file: *const c_char, arguments: Strings) -> c_int;
}

const READ: c_int = 0;
const READ_AND_WRITE: c_int = 0o2;
const CREATE: c_int = 0o100;
const FROM_THE_END: c_int = 2;
const SHARED: c_int = 1;
const LONGEST: usize = 1024;
/// The start of the variables that a child needs, even if it is started with none.
const OURS: &[u8] = b"VERDIFF_R";
const MAP: &str = "VERDIFF_RUST_MAP=";

/// A test, as far as its probes know it.
struct Owner {
    /// One byte for each slot. The first counts the test's threads that have hit a probe and are still running.
    map: *const AtomicU8,
    slots: usize,
    /// The map is that of another language's runner, which also has the switches of the mutants.
    is_foreign: bool,
    /// The variable that gives a child this map.
    variable: [u8; LONGEST],
}

#[derive(Clone, Copy, PartialEq)]
enum Thread {
    Unknown,
    /// It is finding its owner, or has none.
    Silent,
    Owned(*const Owner),
    /// A test started it. The flag says whether it has hit a probe.
    Inherited(*const Owner, bool),
}

thread_local! {
    static THREAD: Cell<Thread> = const { Cell::new(Thread::Unknown) };
}
/// The variables with which the process began.
static AT_THE_START: AtomicPtr<*const c_char> = AtomicPtr::new(null_mut());
static TABLE: AtomicPtr<[u32; 2]> = AtomicPtr::new(null_mut());
static TABLE_SIZE: AtomicUsize = AtomicUsize::new(0);
/// The owner of the threads that have no test of their own.
static OF_THE_PROCESS: AtomicPtr<Owner> = AtomicPtr::new(null_mut());
/// The slot of the mutant that is on, plus one. It is 0 until it is known.
static MUTANT: AtomicUsize = AtomicUsize::new(0);

/// A variable as the process began with it. A test may have changed or cleared it since.
unsafe fn variable(name: &str) -> Option<&'static str> {
    let at_the_start = AT_THE_START.load(Relaxed);
    let mut all = listed(if at_the_start.is_null() { environ } else { at_the_start })
        .filter_map(|string| CStr::from_ptr(string).to_str().ok());
    all.find_map(|string| string.strip_prefix(name)?.strip_prefix('='))
}

fn text(parts: std::fmt::Arguments) -> [u8; LONGEST] {
    let mut text = [0; LONGEST];
    let _ = (&mut text[..LONGEST - 1]).write_fmt(parts);
    text
}

/// Maps a file, which is made `length` long if that is given. Returns the memory and its length.
unsafe fn mapped(path: &[u8], flags: c_int, length: Option<usize>) -> Option<(*mut u8, usize)> {
    let file = open(path.as_ptr().cast(), flags, 0o666);
    if file < 0 {
        return None;
    }
    let is_sized = length.map_or(true, |length| ftruncate(file, length as i64) == 0);
    let length = lseek(file, 0, FROM_THE_END) as usize;
    let memory = mmap(null_mut(), length, if flags == READ { 1 } else { 3 }, SHARED, file, 0);
    close(file);
    (is_sized && memory as isize != -1).then_some((memory, length))
}

/// Reads the end of a file.
unsafe fn tail<'a>(path: &[u8], buffer: &'a mut [u8; LONGEST]) -> &'a [u8] {
    let file = open(path.as_ptr().cast(), READ);
    let length =
        pread(file, buffer.as_mut_ptr(), LONGEST, (lseek(file, 0, FROM_THE_END) - LONGEST as i64).max(0));
    close(file);
    &buffer[..length.max(0) as usize]
}

unsafe fn owner_at(path: std::fmt::Arguments, flags: c_int) -> Option<*mut Owner> {
    let variable = text(format_args!("{MAP}{path}"));
    let slots = self::variable("VERDIFF_RUST_SLOTS")?.parse().ok()?;
    let (map, _) = mapped(&variable[MAP.len()..], READ_AND_WRITE | flags, Some(slots))?;
    let owner = calloc(1, std::mem::size_of::<Owner>()).cast::<Owner>();
    owner.write(Owner { map: map.cast(), slots, is_foreign: flags != CREATE, variable });
    Some(owner)
}

/// A test's map is named by the FNV-1a hash of the test's name.
unsafe fn owner_named(folder: &str, name: &[u8]) -> Option<*mut Owner> {
    let hash = name.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
    });
    owner_at(format_args!("{folder}/{hash:016x}"), CREATE)
}

/// The map of the nearest runner of another language, which may be this very process.
unsafe fn foreign_owner(run: &str) -> Option<*mut Owner> {
    let mut pid = getpid();
    while pid > 1 {
        if let Some(owner) = owner_at(format_args!("{run}/out/hits-{pid}"), 0) {
            return Some(owner);
        }
        let mut buffer = [0; LONGEST];
        let status = tail(&text(format_args!("/proc/{pid}/stat")), &mut buffer);
        pid = std::str::from_utf8(status.rsplit(|byte| *byte == b')').next()?)
            .ok()?
            .split(' ')
            .nth(2)?
            .parse()
            .ok()?;
    }
    None
}

unsafe fn find_owner() -> Option<*mut Owner> {
    let run = variable("VERDIFF_RUN")?;
    if TABLE.load(Acquire).is_null() {
        let (table, length) = mapped(&text(format_args!("{run}/plan/rust-slots")), READ, None)?;
        TABLE_SIZE.store(length / 8, Relaxed);
        TABLE.store(table.cast(), Release);
        pthread_atfork(None, None, Some(after_a_fork));
    }
    let (given, folder, log) =
        (variable("VERDIFF_RUST_MAP"), variable("VERDIFF_RUST_MAPS"), variable("VERDIFF_RUST_LOG"));
    if let (None, Some(folder), None, true) = (given, folder, log, gettid() != getpid()) {
        return owner_named(folder, std::thread::current().name().unwrap_or("").as_bytes());
    }
    if OF_THE_PROCESS.load(Relaxed).is_null() {
        let mut buffer = [0; LONGEST];
        let owner = match (given, folder, log) {
            (Some(path), ..) => owner_at(format_args!("{path}"), CREATE),
            // rustdoc has just announced the example that this process is.
            (_, Some(folder), Some(log)) => owner_named(
                folder,
                tail(&text(format_args!("{log}")), &mut buffer).rsplit(|byte| *byte == b'\n').next()?,
            ),
            _ => foreign_owner(run).or_else(|| owner_at(format_args!("{run}/out/hits-rust"), CREATE)),
        };
        let _ = OF_THE_PROCESS.compare_exchange(null_mut(), owner?, Release, Relaxed);
    }
    Some(OF_THE_PROCESS.load(Acquire))
}

/// A runner of another language forks to try a mutant, and the fork takes a map of its own.
extern "C" fn after_a_fork() {
    let owner = OF_THE_PROCESS.load(Relaxed);
    if !owner.is_null() && unsafe { (*owner).is_foreign } {
        OF_THE_PROCESS.store(null_mut(), Relaxed);
        THREAD.with(|thread| thread.set(Thread::Unknown));
    }
}

unsafe fn owner() -> Option<&'static Owner> {
    if THREAD.with(Cell::get) == Thread::Unknown {
        THREAD.with(|thread| thread.set(Thread::Silent));
        // The code around a probe may be about to read the error of its last system call.
        let error = *__errno_location();
        let found = find_owner();
        *__errno_location() = error;
        THREAD.with(|thread| thread.set(found.map_or(Thread::Silent, |owner| Thread::Owned(owner))));
    }
    match THREAD.with(Cell::get) {
        Thread::Owned(owner) | Thread::Inherited(owner, _) => Some(&*owner),
        _ => None,
    }
}

#[no_mangle]
pub unsafe fn __wrap___verdiff_hit(id: u32) {
    let Some(owner) = owner() else { return };
    if THREAD.with(Cell::get) == Thread::Inherited(owner, false) {
        THREAD.with(|thread| thread.set(Thread::Inherited(owner, true)));
        (*owner.map).fetch_add(1, Relaxed);
    }
    let (table, last) = (TABLE.load(Relaxed), TABLE_SIZE.load(Relaxed) - 1);
    let mut place = id.wrapping_mul(0x9e37_79b1) as usize & last;
    loop {
        let [listed, slot] = *table.add(place);
        if slot == 0 {
            return;
        } else if listed == id {
            let mark = &*owner.map.add(slot as usize);
            // Threads that only read a mark do not slow each other down.
            return if mark.load(Relaxed) == 0 {
                mark.store(1, Relaxed)
            };
        }
        place = (place + 1) & last;
    }
}

#[no_mangle]
pub unsafe fn __wrap___verdiff_on(slot: u32) -> bool {
    if MUTANT.load(Relaxed) == 0 {
        MUTANT.store(
            variable("VERDIFF_RUST_MUTANT").and_then(|slot| slot.parse().ok()).unwrap_or(0) + 1,
            Relaxed,
        );
    }
    let is_on_in_the_map =
        |owner: &Owner| (slot as usize) < owner.slots && (*owner.map.add(slot as usize)).load(Relaxed) == 1;
    MUTANT.load(Relaxed) == slot as usize + 1
        || owner().is_some_and(|owner| owner.is_foreign && is_on_in_the_map(owner))
}

#[no_mangle]
pub unsafe fn __wrap___verdiff_alter(type_name: &str, value: *mut ()) -> bool {
    macro_rules! alter {
        ($($kind:ty),+ => $change:expr) => {$(
            let change: fn(&mut $kind) = $change;
            if type_name == std::any::type_name::<$kind>() {
                change(&mut *value.cast());
                return true;
            } else if type_name == std::any::type_name::<Option<$kind>>() {
                let value = &mut *value.cast::<Option<$kind>>();
                *value = value.is_none().then(Default::default);
                return true;
            }
        )+};
    }
    alter!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize => |number| *number = number.wrapping_add(1));
    alter!(f32, f64 => |number| *number += 1.0);
    alter!(bool => |truth| *truth = !*truth);
    alter!(char => |sign| *sign = if *sign == 'x' { 'y' } else { 'x' });
    alter!(&str => |text| *text = if text.is_empty() { "x" } else { "" });
    alter!(String => |text| *text = if text.is_empty() { "x" } else { "" }.to_owned());
    false
}

/// What a new thread is to run, and for whom.
struct Start(Routine, *mut c_void, *const Owner);

unsafe extern "C-unwind" fn run_for_the_owner(start: *mut c_void) -> *mut c_void {
    let Start(routine, argument, owner) = start.cast::<Start>().read();
    free(start);
    THREAD.with(|thread| thread.set(Thread::Inherited(owner, false)));
    let result = routine(argument);
    // What runs from here on only drops the thread's variables, and is not counted.
    if THREAD.with(|thread| thread.replace(Thread::Owned(owner))) == Thread::Inherited(owner, true) {
        (*(*owner).map).fetch_sub(1, Relaxed);
    }
    result
}

#[no_mangle]
pub unsafe extern "C" fn __wrap_pthread_create(
    thread: *mut c_void,
    settings: *const c_void,
    routine: Routine,
    argument: *mut c_void,
) -> c_int {
    match owner().filter(|owner| !std::ptr::eq(*owner, OF_THE_PROCESS.load(Relaxed))) {
        Some(owner) => {
            let start = calloc(1, std::mem::size_of::<Start>());
            start.cast::<Start>().write(Start(routine, argument, owner));
            __real_pthread_create(thread, settings, run_for_the_owner, start)
        }
        None => __real_pthread_create(thread, settings, routine, argument),
    }
}

unsafe fn listed(strings: Strings) -> impl Iterator<Item = *const c_char> + Clone {
    (0..)
        .map(move |place| if strings.is_null() { null() } else { *strings.add(place) })
        .take_while(|string| !string.is_null())
}

/// The variables for a child: those given, with this thread's map and the others that the child's probes need.
unsafe fn with_ours(given: Strings, inherited: Strings) -> Strings {
    let starts = |string: &*const c_char, start: &[u8]| CStr::from_ptr(*string).to_bytes().starts_with(start);
    let map = owner().filter(|owner| !owner.is_foreign).map(|owner| owner.variable.as_ptr().cast::<c_char>());
    let is_bare = !listed(given).any(|string| starts(&string, OURS));
    let others = listed(given).chain(listed(inherited).filter(move |string| is_bare && starts(string, OURS)));
    // A program that names a map for its child knows better.
    let all =
        others.clone().chain(map.filter(|_| !others.clone().any(|string| starts(&string, MAP.as_bytes()))));
    let list = calloc(all.clone().count() + 1, std::mem::size_of::<usize>()).cast::<*const c_char>();
    all.enumerate().for_each(|(place, string)| list.add(place).write(string));
    list
}

#[used]
#[link_section = ".init_array"]
static ON_LOADING: unsafe extern "C" fn() = {
    unsafe extern "C" fn keep_the_variables() {
        let count = listed(environ).count();
        let copy = calloc(count + 1, std::mem::size_of::<usize>()).cast::<*const c_char>();
        listed(environ).enumerate().for_each(|(place, string)| copy.add(place).write(string));
        AT_THE_START.store(copy, Relaxed);
    }
    keep_the_variables
};

#[no_mangle]
pub unsafe extern "C" fn __wrap_posix_spawnp(
    pid: *mut c_int,
    file: *const c_char,
    actions: *const c_void,
    settings: *const c_void,
    arguments: Strings,
    variables: Strings,
) -> c_int {
    let variables = with_ours(variables, AT_THE_START.load(Relaxed));
    let result = __real_posix_spawnp(pid, file, actions, settings, arguments, variables);
    free(variables as *mut c_void);
    result
}

#[no_mangle]
pub unsafe extern "C" fn __wrap_execvp(file: *const c_char, arguments: Strings) -> c_int {
    environ = with_ours(environ, AT_THE_START.load(Relaxed));
    __real_execvp(file, arguments)
}
