;;; Prints what Eglot shows for a source file and a broken rule.  -*- lexical-binding: t -*-

(defun wait-for (what test)
  (with-timeout (60 (error "No %s" what))
    (while (not (funcall test)) (accept-process-output nil 0.1))))

(find-file "src/api/notes.txt")
(apply #'eglot (eglot--guess-contact))
(wait-for "server" #'eglot-managed-p)
(let (hover)
  (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
  (wait-for "hover" (lambda () hover))
  (princ (format "hover: %s\n" hover)))

(let ((source (current-buffer)))
  (eglot-execute (eglot-current-server) (car (eglot-code-actions 1 1)))
  (wait-for "page" (lambda () (not (eq (window-buffer) source))))
  (wait-for "page" (lambda () (string-match-p "rules-for" (buffer-name (window-buffer)))))
  (princ (format "page: %s\n" (with-current-buffer (window-buffer) (buffer-string)))))

(find-file (expand-file-name ".elowen/rules/db.md" command-line-default-directory))
(wait-for "diagnostic" (lambda () (flymake-start) (accept-process-output nil 0.2) (flymake-diagnostics)))
(princ (format "diagnostic: %s\n" (flymake-diagnostic-text (car (flymake-diagnostics)))))
