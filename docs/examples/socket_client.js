// A socket's client with no library, to port to another language. It checks nothing that it is shown.
// `act(action)`, which `openTable` gives, resolves to the `update` or `problem` that answers it.
function openTable(url, token, show) {
  const unanswered = new Map();
  let socket, after, silence, over;
  const send = (text) => socket.readyState === WebSocket.OPEN && socket.send(text);
  const expectWithin = (seconds) => {
    clearTimeout(silence);
    silence = setTimeout(reconnect, seconds * 1000);
  };
  function connect() {
    socket = new WebSocket(url);
    socket.onopen = () => {
      send(JSON.stringify({ type: "hello", token, after }));
      for (const { text } of unanswered.values()) send(text);
    };
    socket.onmessage = ({ data }) => take(JSON.parse(data));
    socket.onclose = () => reconnect();
    expectWithin(10);
  }
  function reconnect(seconds = 1) {
    clearTimeout(silence);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    if (!over) setTimeout(connect, seconds * 1000);
  }
  function take(message) {
    if (message.retry_after) return reconnect(message.retry_after);
    const last = message.table ?? message.events?.at(-1);
    if (last) after = `${last.seq}:${last.hash}`;
    if (message.type === "end") over = !["shutdown", "unavailable"].includes(message.reason);
    if (message.type === "problem" && message.id === null) over = true;
    unanswered.get(message.id)?.resolve(message);
    unanswered.delete(message.id);
    expectWithin(unanswered.size ? 10 : 60);
    show(message);
  }
  connect();
  return (action) => new Promise((resolve) => {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const text = JSON.stringify({ type: "act", id, action });
    unanswered.set(id, { text, resolve });
    if (socket.readyState === WebSocket.OPEN) expectWithin(10);
    send(text);
  });
}
