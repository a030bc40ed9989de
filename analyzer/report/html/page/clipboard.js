/* Buttons that copy a text. */
/* global html */
/* exported copyButton */
'use strict';

const CONFIRMATION_MS = 1500;

/* navigator.clipboard does not exist on a page that a CI server gives out over plain HTTP. */
function copyText(text) {
  const supply = (event) => {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  return isCopied;
}

function copyButton(what, text, label = 'Copy') {
  const button = html('button', {type: 'button', class: 'copy', title: text, 'data-copies': what,
    'aria-label': `Copy the ${what}`}, label);
  button.addEventListener('click', () => {
    button.textContent = copyText(text) ? 'Copied' : 'Not copied';
    setTimeout(() => { button.textContent = label; }, CONFIRMATION_MS);
  });
  return button;
}
