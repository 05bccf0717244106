// A conversation in the host's own document. These imports run in order, with nothing of the host's between.
import {restore} from './shelter.js';
import htmx from '../vendor/htmx/htmx.esm.min.js';

export {serve} from './conversation.js';

restore();
// Our htmx neither takes up the host's hx- attributes nor sends events to the host's listeners.
htmx.initialize = () => {};
htmx.trigger = () => true;
document.adoptedStyleSheets = document.adoptedStyleSheets.filter(sheet => sheet != htmx.indicatorStyleSheet);
