import { render } from 'preact';
import { App } from './app.js';
import './styles/base.css';
import './styles/parts.css';
import './styles/shell.css';
import './styles/claims.css';
import './styles/queue.css';
import './styles/runs.css';
import './styles/dashboard.css';

render(<App />, document.getElementById('app') ?? document.body);
