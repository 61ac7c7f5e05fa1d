/* gateway/control.c: each order and each answer is one message, which starts with a letter. */
#include "gateway/control.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/data_folder.h"
#include "gateway/reload.h"

#define PREFIX "control-"
#define MAX_SOCKETS 64
#define MAX_ANSWER_BYTES ((size_t)64 << 10)
#define PATIENCE_SECONDS 30

enum { ORDER_RELOAD = 'R', ORDER_LEND = 'L', ORDER_STAND_DOWN = 'S' };

union socket_list {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(MAX_SOCKETS * sizeof(int))];
};

/* By way of the open folder, whose own path may be too long for an address. */
static struct sockaddr_un address_in(int folder, int port)
{
	struct sockaddr_un address = { AF_UNIX };
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" PREFIX "%d",
		 folder, port);
	return address;
}

static int patient(int connection)
{
	struct timeval patience = { PATIENCE_SECONDS };
	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	return connection;
}

static char receive_letter(int connection)
{
	char letter = 0;
	recv(connection, &letter, 1, 0);
	return letter;
}

static bool send_letter(int connection, char letter)
{
	return send(connection, &letter, 1, 0) == 1;
}

int control_open(const char *data, int port, struct error *err)
{
	int folder = data_folder_lock(data, err);
	if (folder < 0)
		return -1;
	struct sockaddr_un address = address_in(folder, port);
	unlink(address.sun_path);
	int control = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (bind(control, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(control, SOMAXCONN)) {
		error_set(err, SQLSTATE_IO_ERROR, "could not make a socket in \"%s\": %m", data);
		close(control);
		control = -1;
	}
	close(folder);
	return control;
}

void control_remove(const char *data, int port)
{
	int folder = open(data, O_PATH | O_CLOEXEC);
	struct sockaddr_un address = address_in(folder, port);
	unlink(address.sun_path);
	close(folder);
}

static void answer_reload(int connection, struct gateway *gateway)
{
	struct buffer faults = { 0 }, answer = { 0 };
	reload_all(gateway, &faults);
	buffer_putc(&answer, ORDER_RELOAD);
	buffer_append(&answer, faults.data, MIN(faults.length, MAX_ANSWER_BYTES - 1));
	send(connection, answer.data, answer.length, 0);
	buffer_release(&faults);
	buffer_release(&answer);
}

/* The message's one byte says how many of the sockets are the wire protocol's. */
static bool send_ports(int connection, const struct ports *ports)
{
	struct buffer sockets = { 0 };
	union socket_list list = { 0 };
	unsigned char wire_count = (unsigned char)ports->wire.sockets.count;
	buffer_append(&sockets, ports->wire.sockets.items, wire_count * sizeof(int));
	buffer_append(&sockets, ports->http.sockets.items,
		      (size_t)ports->http.sockets.count * sizeof(int));
	bool fits = !sockets.failed && sockets.length <= MAX_SOCKETS * sizeof(int);
	list.header = (struct cmsghdr){ CMSG_LEN(sockets.length), SOL_SOCKET, SCM_RIGHTS };
	if (fits)
		memcpy(list.bytes + CMSG_LEN(0), sockets.data, sockets.length);
	struct msghdr message = { .msg_iov = &(struct iovec){ &wire_count, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &list,
				  .msg_controllen = CMSG_SPACE(sockets.length) };
	buffer_release(&sockets);
	return fits && sendmsg(connection, &message, 0) == 1;
}

static bool is_own_user(int connection)
{
	struct ucred peer;
	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer,
			  &(socklen_t){ sizeof(peer) }) == 0 &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

bool control_answer(int control, struct gateway *gateway, const struct ports *ports)
{
	int connection = accept4(control, NULL, NULL, SOCK_CLOEXEC);
	if (connection < 0)
		return false;
	char order = is_own_user(connection) ? receive_letter(patient(connection)) : '\0';
	if (order == ORDER_RELOAD)
		answer_reload(connection, gateway);
	bool relieved = order == ORDER_LEND && send_ports(connection, ports) &&
			receive_letter(connection) == ORDER_STAND_DOWN;
	close(connection);
	return relieved;
}

int control_connect(const char *data, int port)
{
	int folder = open(data, O_PATH | O_CLOEXEC);
	if (folder < 0)
		return -1;
	struct sockaddr_un address = address_in(folder, port);
	int server = patient(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
	bool connected = connect(server, (struct sockaddr *)&address, sizeof(address)) == 0;
	close(folder);
	if (!connected)
		close(server);
	return connected ? server : -1;
}

struct int_list control_list(struct arena *arena, const char *data)
{
	struct int_list ports = { 0 };
	DIR *folder = opendir(data);
	if (!folder)
		return ports;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!strncmp(entry->d_name, PREFIX, strlen(PREFIX)))
			LIST_PUSH(arena, &ports, config_parse_port(entry->d_name + strlen(PREFIX)));
	closedir(folder);
	return ports;
}

static bool no_answer(struct error *err)
{
	error_set(err, SQLSTATE_CONNECTION_FAILURE, "the running server did not answer");
	return error_hint(err, "Run this command as the same user as the server.");
}

bool control_reload(int server, struct buffer *faults, struct error *err)
{
	char answer[MAX_ANSWER_BYTES];
	ssize_t size =
		send_letter(server, ORDER_RELOAD) ? recv(server, answer, sizeof(answer), 0) : 0;
	if (size <= 0)
		return no_answer(err);
	buffer_append(faults, answer + 1, (size_t)size - 1);
	return true;
}

bool control_borrow_ports(int server, struct arena *arena, struct ports *out, struct error *err)
{
	union socket_list list = { 0 };
	unsigned char wire_count = 0;
	struct msghdr message = { .msg_iov = &(struct iovec){ &wire_count, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &list,
				  .msg_controllen = sizeof(list) };
	if (!send_letter(server, ORDER_LEND) || recvmsg(server, &message, MSG_CMSG_CLOEXEC) != 1 ||
	    list.header.cmsg_type != SCM_RIGHTS)
		return no_answer(err);
	for (size_t i = 0; CMSG_LEN(i * sizeof(int)) < list.header.cmsg_len; i++) {
		struct listeners *listeners = i < wire_count ? &out->wire : &out->http;
		int listener;
		memcpy(&listener, list.bytes + CMSG_LEN(i * sizeof(int)), sizeof(listener));
		LIST_PUSH(arena, &listeners->sockets, listener);
		listeners->shared = true;
	}
	return true;
}

void control_relieve(int server)
{
	send_letter(server, ORDER_STAND_DOWN);
}
