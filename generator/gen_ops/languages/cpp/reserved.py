"""The words that a C++ name cannot be.

They are listed here, not asked of a compiler, so that names are the same everywhere.
"""

from __future__ import annotations

import re

_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
char16_t char32_t class co_await co_return co_yield compl concept const const_cast
consteval constexpr constinit continue contract_assert decltype default delete do
double dynamic_cast else enum explicit export extern false final float for friend goto
if import inline int long module mutable namespace new noexcept not not_eq nullptr
operator or or_eq override private protected public register reinterpret_cast requires
return short signed sizeof static static_assert static_cast struct switch template this
thread_local throw true try typedef typeid typename typeof union unsigned using virtual
void volatile wchar_t while xor xor_eq
"""
_UNQUALIFIED_TYPES = "int64_t size_t uint64_t"
# Of the compiler, the standard and POSIX headers, and TensorFlow's. One in lower case
# that takes arguments cannot harm a variable, so only the standard's own are here.
_MACROS = """
absl_nonnull absl_nullability_unknown absl_nullable assert d_fileno errno h_addr
h_errno i386 linux math_errhandling offsetof s6_addr sa_handler sa_sigaction
sched_priority setjmp sigev_notify_attributes sigev_notify_function st_atime st_ctime
st_mtime stderr stdin stdout unix va_arg va_copy va_end va_start
BUFSIZ CHECK CSIGNAL DCHECK DLOG DVLOG EOF INFINITY LOG L_ctermid L_cuserid L_tmpnam
MAXFLOAT MINSIGSTKSZ NAN NDEBUG NFDBITS NGREG NSIG NULL NZERO PCHECK PLOG P_tmpdir
QCHECK SQRT2DIV2 VLOG WCONTINUED WEOF WEXITED WEXITSTATUS WIFCONTINUED WIFEXITED
WIFSIGNALED WIFSTOPPED WNOHANG WNOWAIT WSTOPPED WSTOPSIG WTERMSIG WUNTRACED
E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EADV EAFNOSUPPORT EAGAIN EALREADY EBADE EBADF
EBADFD EBADMSG EBADR EBADRQC EBADSLT EBFONT EBUSY ECANCELED ECHILD ECHRNG ECOMM
ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT
EDQUOT EEXIST EFAULT EFBIG EHOSTDOWN EHOSTUNREACH EHWPOISON EIDRM EILSEQ EINPROGRESS
EINTR EINVAL EIO EISCONN EISDIR EISNAM EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT
EL2NSYNC EL3HLT EL3RST ELIBACC ELIBBAD ELIBEXEC ELIBMAX ELIBSCN ELNRNG ELOOP
EMEDIUMTYPE EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG ENAVAIL ENETDOWN ENETRESET
ENETUNREACH ENFILE ENOANO ENOBUFS ENOCSI ENODATA ENODEV ENOENT ENOEXEC ENOKEY ENOLCK
ENOLINK ENOMEDIUM ENOMEM ENOMSG ENONET ENOPKG ENOPROTOOPT ENOSPC ENOSR ENOSTR ENOSYS
ENOTBLK ENOTCONN ENOTDIR ENOTEMPTY ENOTNAM ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY
ENOTUNIQ ENXIO EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPFNOSUPPORT EPIPE EPROTO
EPROTONOSUPPORT EPROTOTYPE ERANGE EREMCHG EREMOTE EREMOTEIO ERESTART ERFKILL EROFS
ESHUTDOWN ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE ESTRPIPE ETIME ETIMEDOUT
ETOOMANYREFS ETXTBSY EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL
SIGABRT SIGALRM SIGBUS SIGCHLD SIGCLD SIGCONT SIGFPE SIGHUP SIGILL SIGINT SIGIO SIGIOT
SIGKILL SIGPIPE SIGPOLL SIGPROF SIGPWR SIGQUIT SIGRTMAX SIGRTMIN SIGSEGV SIGSTKFLT
SIGSTKSZ SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGUSR1 SIGUSR2
SIGVTALRM SIGWINCH SIGXCPU SIGXFSZ
"""
_WORDS = frozenset(f"{_KEYWORDS} {_UNQUALIFIED_TYPES} {_MACROS}".split())
# None matches a name that ends in three `_`, so adding `_` always frees one.
_MACRO_FAMILIES = re.compile(
    r"""
    ([A-Z][A-Z0-9]+|[FLRWX])_[A-Z0-9_]*[A-Z0-9]  # spelt as macros are
    | [^a-z]+_H__?  # include guards, ours among them
    | ABSL_\w*[^_]_?
    | (EIGEN_|M_[12A-Z]|PROTOBUF_|SYS_|TF_)\w*(?<!_)
    | (PRI|SCN)[diouxX]((FAST|LEAST)?\d+|MAX|PTR) | SNAN(L|F\d*X?)?
    | \w+_2epb_2eh  # protobuf's include guards
    | si_(addr|addr_lsb|arch|band|call_addr|fd|int|lower|overrun|pid|pkey|ptr|status
        |stime|syscall|timerid|uid|upper|utime|value)
    """,
    re.VERBOSE,
)

_GLOBAL_WORDS = """
abort abs access acct alarm basename ceil clock clone close cos crypt daemon daylight
div dup environ erf exit exp finite floor fork free gamma hypot index kill labs link log
main nan nice pause pipe pow raise rand random read remainder remove rename revoke
rewind round select signal sin sleep sqrt stat sync system tan tanh time timezone tm
trunc truncate wait write
"""
GLOBALS = frozenset(_GLOBAL_WORDS.split())
"""The C library's names that a folder may well have, and an outermost namespace cannot."""


def is_reserved(name: str) -> bool:
    return name in _WORDS or _MACRO_FAMILIES.fullmatch(name) is not None
