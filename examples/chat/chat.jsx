// The page knows nothing of Veridict.
import { useChat } from '@ai-sdk/react';
import { createRoot } from 'react-dom/client';

function Part({ part }) {
  if (part.type === 'text') return <p>{part.text}</p>;
  if (part.type !== 'tool-lookUpOrder') return null;
  return <small>{part.state === 'output-available' ? `Looked up order ${part.input.order}` : 'Looking up…'}</small>;
}

function Chat() {
  const { messages, sendMessage, status, error } = useChat();
  const isBusy = status === 'submitted' || status === 'streaming';
  return (
    <>
      <h1>Lamp shop</h1>
      <div role="log" aria-busy={isBusy}>
        {messages.map(({ id, role, parts }) => (
          <article key={id} className={role}>
            {parts.map((part, index) => (
              <Part key={index} part={part} />
            ))}
          </article>
        ))}
      </div>
      {error && <p role="alert">The answer could not be finished. Please ask again.</p>}
      <form action={(form) => void sendMessage({ text: form.get('question') })}>
        <input name="question" aria-label="Question" placeholder="Can I return order 1042?" required />
        <button type="submit" disabled={isBusy}>
          Send
        </button>
      </form>
    </>
  );
}

createRoot(document.querySelector('main')).render(<Chat />);
