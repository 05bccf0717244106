// The gateway's own page.
import {start} from './gateway.js';

start(document.querySelector('.a2ui-conversation'));
