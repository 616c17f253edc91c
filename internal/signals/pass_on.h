// What the handlers that gocl puts in front of the host's have in common.
#pragma once
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

// pass_on, called from a handler, delivers the signal as the system would have
// done with the action that the handler replaced.
static inline void pass_on(struct sigaction *replaced, int number, siginfo_t *info, void *context) {
	struct sigaction action = *replaced;
	int sent = info->si_code <= 0;
	if (action.sa_handler == SIG_IGN && sent)
		return;
	if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) {
		signal(number, SIG_DFL);
		if (sent) // a real fault happens again by itself
			raise(number);
		return;
	}
	if (action.sa_flags & SA_RESETHAND)
		replaced->sa_handler = SIG_DFL;
	if (!(action.sa_flags & SA_NODEFER))
		sigaddset(&action.sa_mask, number);
	sigorset(&action.sa_mask, &action.sa_mask, &((ucontext_t *)context)->uc_sigmask);
	pthread_sigmask(SIG_SETMASK, &action.sa_mask, NULL);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(number, info, context);
	else
		action.sa_handler(number);
}

// intercept installs a handler, and keeps the action that it replaces.
static inline void intercept(int number, void (*handler)(int, siginfo_t *, void *), struct sigaction *replaced) {
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigfillset(&action.sa_mask);
	sigaction(number, NULL, replaced);
	sigaction(number, &action, NULL);
}
